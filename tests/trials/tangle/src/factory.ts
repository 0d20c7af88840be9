import * as model from "./model";

export const make = (name: string) => new model.Canvas(name);
export const moved = make("a").advance();
export const { x: left, ...rest } = moved;
export const kit = { ...model, extra: true };
export type Moved = ReturnType<model.Canvas["advance"]>;
export type Keys = keyof typeof model.boards;

export function pipe<A, B>(value: A, next: (value: A) => B) {
  return next(value);
}

export async function later() {
  return (await import("./model/shapes")).origin;
}
