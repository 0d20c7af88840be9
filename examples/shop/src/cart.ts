import type { Cents } from "./money";

export interface Line {
  product: string;
  unitPrice: Cents;
  quantity: number;
}

export class Cart {
  readonly lines: Line[] = [];

  add(product: string, unitPrice: Cents, quantity = 1): void {
    const line = this.lines.find((it) => it.product === product);
    if (line) line.quantity += quantity;
    else this.lines.push({ product, unitPrice, quantity });
  }
}

export function total(cart: Cart, taxRate: number): Cents {
  const net = cart.lines.reduce((sum, line) => sum + line.unitPrice * line.quantity, 0);
  return Math.round(net * (1 + taxRate));
}
