import { isNamedLikeSecret } from '../../../model/names.ts';
import { Unusable } from './document.ts';
import type { Shape, ShapeOf } from './shape.ts';

const DEEPEST = 2;
/** In a large spec every schema leads to every other, so each is searched once. */
const searched = new WeakMap<Shape, string[][]>();

/** The paths of text members that are named like secrets, inside a record's nested values. */
export function nestedSecrets(record: Shape, shapeOf: ShapeOf): string[] {
  const within = (shape: Shape, depth: number): string[] => {
    const byDepth = searched.get(shape) ?? [];
    searched.set(shape, byDepth);
    byDepth[depth] ??= [...shape.members].flatMap(([name, schema]) => {
      const inner = itemShape(schema, shapeOf);
      if (inner.kind === 'string') return depth > 0 && isNamedLikeSecret(name) ? name : [];
      return depth < DEEPEST ? within(inner, depth + 1).map((path) => `${name}.${path}`) : [];
    });
    return byDepth[depth];
  };
  return within(record, 0);
}

function itemShape(schema: unknown, shapeOf: ShapeOf): Shape {
  try {
    const shape = shapeOf(schema);
    return shape.kind === 'array' ? shapeOf(shape.element) : shape;
  } catch (error) {
    // A JSON column needs no schema, so a broken one inside it costs nothing.
    if (error instanceof Unusable) return shapeOf(undefined);
    throw error;
  }
}
