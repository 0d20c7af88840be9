import dot, { type Point, type Shape, Tone, isDot, origin, step } from "./shapes";

export const tag = Symbol("tag");

abstract class Store<Item> {
  protected items: Item[] = [];
  abstract label(item: Item): string;

  get size() {
    return this.items.length;
  }

  all() {
    return this.items.map((item) => ({ item, label: this.label(item) }));
  }
}

/**
 * This class is long enough to be checked in part, so its comments are part of the test. A check
 * of one member leaves the others out or empties their bodies, and must still find each error
 * that depends on them: a property that is never set, a private member that is never read, an
 * override that no longer fits, and a type that one member infers from another.
 */
export class Board extends Store<Shape> {
  static readonly empty = new Board("empty");
  readonly [tag] = "board";
  private cursor = origin;
  private readonly history: Point[];
  tone = Tone.Light;

  constructor(readonly name: string) {
    super();
    this.history = [];
  }

  /**
   * The label is declared, so a change of this body reaches nobody else. The members after it
   * infer their types, and each of them passes a change on to the files that use it.
   */
  label(shape: Shape): string {
    return isDot(shape) ? `${shape.at.x}` : `${shape.from.x}-${shape.to.x}`;
  }

  /**
   * It infers its type from a function in another file, which infers its own from a constant that
   * is not exported. Nothing that calls this mentions either of them.
   */
  advance() {
    const next = step(this.cursor);
    this.remember(next);
    return next;
  }

  /**
   * This is the only reader of `history`, and `advance` is its only caller. Taking either away
   * raises an error in a member that was not edited.
   */
  private remember(point: Point): void {
    this.history.push(point);
    this.cursor = point;
    this.items.push(dot(point));
  }

  /**
   * Two overloads and their implementation are three members with one name. They must stay
   * together and in order, whichever of them was edited.
   */
  find(at: number): Shape;
  find(at: Point): Shape[];
  find(at: number | Point) {
    return typeof at === "number" ? this.items[at] : this.items.filter((it) => it.kind === "dot");
  }

  where() {
    return this.cursor;
  }
}

/**
 * A namespace and an interface merge with the class, so its type is spread over three statements.
 */
export namespace Board {
  export const limit = 64;
  export type Size = typeof limit;
}

export interface Board {
  author?: string;
}

let current: Board | undefined = Board.empty;
export const first = current.name;
current = undefined;
