import { left, make } from "./factory";
import logo from "./logo.svg";

interface Props {
  title: string;
  width: number;
}

export function Panel({ width }: Props) {
  return <box width={width} />;
}

export const page = <Panel title={logo + make("b").name} width={left} />;
