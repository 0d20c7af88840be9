import { type Cart, total } from "./cart";
import type { Cents } from "./money";

export const TAX_RATE = 0.2;

export interface Order {
  cart: Cart;
  charged: Cents;
}

export async function checkout(cart: Cart, charge: (due: Cents) => Promise<void>): Promise<Order> {
  const due = total(cart);
  await charge(due);
  return { cart, charged: due };
}
