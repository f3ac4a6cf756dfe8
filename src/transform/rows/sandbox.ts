import build from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { grouped } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import type { Model } from '../model.ts';
import { HIDDEN } from '../sql-errors.ts';
import { DRIVER, STEADY } from './prelude.ts';

// Its CommonJS file, which the bundle requires, has the variant as a member.
const variant = (build.default ?? build) as QuickJSSyncVariant;

const [DEFAULT_SECONDS, DEFAULT_MEGABYTES] = [10, 256];
const PAGES_PER_MEGABYTE = 16;
/** What QuickJS is built to start with. */
const LEAST_MEGABYTES = 16;
/** Small enough to be met before Node's own stack ends. */
const STACK_BYTES = 256 * 1024;
const STANDARD_ERROR = /^(Type|Range|Reference|Syntax|URI|Internal)?Error$/;

export interface Input {
  name: string;
  kind: 'number' | 'bigint' | 'boolean' | 'nested' | 'text';
}

export interface Output {
  name: string;
  isFloat: boolean;
  isNested: boolean;
}

/**
 * Loads a row function, and gives what runs it on a batch. Each sandbox is a WebAssembly instance of its own, whose
 * memory cannot grow past the limit and is collected with it, so no handle that lasts needs to be freed.
 */
export async function openSandbox(
  model: Model,
  inputs: Input[],
  outputs: Output[],
): Promise<(batch: string) => string> {
  const { file, text, settings } = model;
  const [seconds, megabytes] = [
    settings.timeout?.value ?? DEFAULT_SECONDS,
    settings.memory_mb?.value ?? DEFAULT_MEGABYTES,
  ];
  const wasmMemory = new WebAssembly.Memory({
    initial: LEAST_MEGABYTES * PAGES_PER_MEGABYTE,
    maximum: Math.ceil(megabytes * PAGES_PER_MEGABYTE),
  });
  const runtime = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newRuntime();
  runtime.setMaxStackSize(STACK_BYTES);
  const vm = runtime.newContext();
  let run: QuickJSHandle | undefined;
  let deadline = 0;

  const explain = (thrown: { name?: string; message?: string; stack?: string } | null) => {
    const [row, finding] = run ? ['at', 'finding'].map((name) => vm.dump(vm.getProp(run as QuickJSHandle, name))) : [];
    const { name = 'Error', message = String(thrown), stack = '' } = thrown ?? {};
    const line = /^:(\d+)/.exec(String(stack).split(file)[1] ?? '')?.[1];
    const fail = (what: string, help?: string) =>
      failure(run ? 'modelFailed' : 'badModel', row ? `row ${grouped(row)}: ${what}` : what, {
        place: line ? `${file}:${line}` : file,
        help: help ?? (row ? `that row is: ${model.query.trim()} ORDER BY ALL LIMIT 1 OFFSET ${row - 1}` : undefined),
      });
    if (performance.now() > deadline)
      return fail(`it ran for more than ${seconds}s`, 'a line like // timeout: 60 allows more');
    // Where no memory is left for an error, QuickJS throws null.
    if (thrown === null || /out of memory/.test(message))
      return fail(`it needs more than ${megabytes} MB`, 'a line like // memory_mb: 1024 allows more');
    if (finding) return fail(model.classified ? finding.replace(/: .*/s, `; ${HIDDEN}`) : finding);
    // It has seen no row yet, or else its words may quote one.
    if (!run || !model.classified) return fail(`${name}: ${message}`.slice(0, 300));
    return fail(`${STANDARD_ERROR.test(name) ? name : 'Error'}; ${HIDDEN}`);
  };
  const limited = (step: () => { value: QuickJSHandle; error?: undefined } | { error: QuickJSHandle }) => {
    deadline = performance.now() + 1000 * seconds;
    runtime.setInterruptHandler(() => performance.now() > deadline);
    const result = step();
    if (!result.error) return result.value;
    throw explain(vm.dump(result.error));
  };

  const evaluate = (script: string) => limited(() => vm.evalCode(script, 'das'));
  evaluate(STEADY);
  const driver = evaluate(DRIVER);
  const columns = [inputs, outputs].map((some) => evaluate(`(${JSON.stringify(some)})`));
  const transform = vm.getProp(
    limited(() => vm.evalCode(text, file, { type: 'module' })),
    'default',
  );
  if (vm.typeof(transform) !== 'function')
    throw failure('badModel', 'the file exports no function', {
      place: file,
      help: 'write export default (row) => ({ ...row })',
    });
  const running = limited(() => vm.callFunction(driver, vm.undefined, transform, ...columns));
  run = running;
  return (batch) =>
    vm
      .newString(batch)
      .consume((rows) => limited(() => vm.callFunction(running, vm.undefined, rows)).consume(vm.getString));
}
