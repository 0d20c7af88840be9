import type { Order } from "./checkout";
import { format } from "./money";

export function receipt({ cart, charged }: Order): string {
  const rows = cart.lines.map((line) => `${line.quantity} x ${line.product}  ${format(line.price)}`);
  return [...rows, `Total  ${format(charged)}`].join("\n");
}
