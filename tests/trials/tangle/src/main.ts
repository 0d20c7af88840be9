import { type Keys, type Moved, kit, later, make, moved, pipe, rest } from "./factory";
import { Canvas, type Shape, Tone, assertPoint, fail, tag } from "./model";
import { page } from "./view";

const board = make("main");
export const x: number = moved.x + rest.y + board.pin.x + board.where().y + BUILD.at.x;
export const labels: string[] = board.all().map((it) => it.label.shout());
export const key: Keys = "first";
export const copy: Moved = { x: 1, y: 2, tone: kit.Tone.Dark };
export const limit: 64 = kit.boards.Board.limit;
export const name: "board" = board[tag];
export const fixed: string = pipe(board.size, (size) => size.toFixed(LIMIT)) + page.tag;
export const version: string = formatVersion(kit.boards.first);

class Wall extends Canvas {
  override label(shape: Shape): string {
    return kit.isDot(shape) ? shape.at.x.toFixed() : fail("a line");
  }
}

export async function run(value: unknown): Promise<number> {
  assertPoint(value);
  switch (new Wall("wall").tone) {
    case Tone.Light:
      return value.x + (await later()).y;
    case Tone.Dark:
      return board.find(kit.origin).length + kit.dot().kind.length;
  }
}
