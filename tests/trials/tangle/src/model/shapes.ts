export interface Point {
  x: number;
  y: number;
}

export enum Tone {
  Light,
  Dark,
}

export type Shape = { kind: "dot"; at: Point } | { kind: "line"; from: Point; to: Point };

export const origin = { x: 0, y: 0 };
const unit = 1;

export function step(from: Point) {
  return { x: from.x + unit, y: from.y, tone: Tone.Dark };
}

export function isDot(shape: Shape) {
  return shape.kind === "dot";
}

export function assertPoint(value: unknown): asserts value is Point {
  if (!value) fail("no point");
}

export function fail(why: string): never {
  throw new Error(why);
}

export default function dot(at: Point = origin): Shape {
  return { kind: "dot", at };
}
