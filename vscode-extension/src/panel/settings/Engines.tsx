// The CLI engines, with what was found of each.
import { Row } from "../controls/Row.tsx";
import { useStore } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";

export function Engines() {
  const settings = useStore((state) => state.settings);
  const engines =
    useRequest("tenon/engines", settings?.error === null ? {} : null, settings).result ?? [];
  return engines.map((it) => (
    <Row key={it.id} name={it.name} detail={it.status.replaceAll("`", "")} />
  ));
}
