import type { Point } from "./model/shapes";

declare module "./model/board" {
  interface Board {
    pin: Point;
  }
}

declare global {
  interface String {
    shout(): Uppercase<string>;
  }
}

export const installed = true;
