// The last failed request, or the server's last remark.

import { flushSync } from "react-dom";
import { setState, show, useStore } from "../state/store.ts";
import { Button, Icon, IconButton } from "./basics.tsx";

function showVoiceSettings(): void {
  flushSync(() => show("settings"));
  document.querySelector("section[aria-label=Voice]")?.scrollIntoView();
}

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
          <Button kind="link" onClick={showVoiceSettings}>
            Open Settings
          </Button>
        )}
      </span>
      <IconButton icon="close" label="Dismiss" onClick={() => setState({ notice: null })} />
    </div>
  );
}
