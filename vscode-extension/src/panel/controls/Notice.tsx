// The last failed request, or the server's last remark.

import { setState, show, useStore } from "../state/store.ts";
import { Button, Icon, IconButton } from "./basics.tsx";

export function Notice() {
  const notice = useStore((state) => state.notice);
  if (!notice) return null;
  const level = notice.isError ? "error" : "info";
  return (
    <div role="alert" className={`notice ${level}-box`}>
      <Icon name={level} className={level} />
      <span className="grow prose">
        {notice.text}{" "}
        {notice.opensSettings && (
          <Button kind="link" onClick={() => show("settings")}>
            Open Settings
          </Button>
        )}
      </span>
      <IconButton icon="close" label="Dismiss" onClick={() => setState({ notice: null })} />
    </div>
  );
}
