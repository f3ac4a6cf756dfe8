import { createContext, runInContext } from 'node:vm';
import build from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { failure, messageOf } from '../../model/problem.ts';
import type { Model } from '../model.ts';
import { driverFor, type Input, type Output } from './driver.ts';
import { EXPORT, limitsOf, sandboxFailure, type Thrown } from './failures.ts';
import { STEADY } from './prelude.ts';

// Its CommonJS file, which the bundle requires, has the variant as a member.
const variant = (build.default ?? build) as QuickJSSyncVariant;

const PAGES_PER_MEGABYTE = 16;
/** What QuickJS is built to start with. */
const LEAST_MEGABYTES = 16;
/** Small enough to be met before Node's own stack ends. */
const STACK_BYTES = 256 * 1024;
/** Time for QuickJS to stop by itself, which gives the line. */
const GRACE_MS = 500;
/** Bytes for each character of a batch: as UTF-8, and as QuickJS's own string. */
const ROOM = 6;

/**
 * Loads a row function, and gives what runs it on a batch. Each sandbox is a WebAssembly instance of its own, whose
 * memory cannot grow past the limit and is collected with it, so no handle that lasts needs to be freed.
 */
export async function openSandbox(
  model: Model,
  inputs: Input[],
  outputs: Output[],
): Promise<(batch: string) => string> {
  const { file, text } = model;
  const { seconds, megabytes } = limitsOf(model);
  const wasmMemory = new WebAssembly.Memory({
    initial: LEAST_MEGABYTES * PAGES_PER_MEGABYTE,
    maximum: Math.ceil(megabytes * PAGES_PER_MEGABYTE),
  });
  const runtime = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newRuntime();
  runtime.setMaxStackSize(STACK_BYTES);
  const vm = runtime.newContext();
  let run: QuickJSHandle | undefined;
  let deadline = 0;
  const timed = createContext();

  const explain = (thrown: Thrown) => {
    const [row, finding] = ['at', 'finding'].map((name) => run && vm.dump(vm.getProp(run, name)));
    return sandboxFailure(model, { thrown, row, finding, isLate: performance.now() > deadline });
  };
  const limited = (step: () => { value: QuickJSHandle; error?: undefined } | { error: QuickJSHandle }) => {
    deadline = performance.now() + 1000 * seconds;
    runtime.setInterruptHandler(() => performance.now() > deadline);
    const settle = () => {
      const result = step();
      return result.error ? { thrown: vm.dump(result.error) } : { value: result.value };
    };
    let outcome: ReturnType<typeof settle>;
    try {
      // QuickJS cannot be interrupted inside some of its built-ins, nor count the stack that they take.
      outcome = runInContext('settle()', Object.assign(timed, { settle }), {
        timeout: Math.ceil(1000 * seconds) + GRACE_MS,
      });
    } catch (error) {
      throw explain({ message: messageOf(error) });
    }
    if (outcome.value) return outcome.value;
    throw explain(outcome.thrown);
  };

  const evaluate = (script: string) => limited(() => vm.evalCode(script, 'das'));
  evaluate(STEADY);
  const driver = evaluate(driverFor(inputs, outputs));
  const transform = vm.getProp(
    limited(() => vm.evalCode(text, file, { type: 'module' })),
    'default',
  );
  if (vm.typeof(transform) !== 'function')
    throw failure('badModel', 'the file exports no function', { place: file, help: EXPORT });
  const running = limited(() => vm.callFunction(driver, vm.undefined, transform));
  run = running;
  return (batch) => {
    // The copies in and out do not check that they got their memory.
    evaluate(`void new ArrayBuffer(${ROOM * batch.length})`);
    const results = vm.newString(batch).consume((rows) => limited(() => vm.callFunction(running, vm.undefined, rows)));
    const lines = results.consume(vm.getString);
    if (!lines) throw explain(null);
    return lines;
  };
}
