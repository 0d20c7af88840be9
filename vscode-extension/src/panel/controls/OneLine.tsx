// A field for one line, whose buttons appear once there is text. Enter presses the first.
import { useState } from "react";
import { Button } from "./basics.tsx";

export function OneLine({
  label,
  actions,
}: {
  label: string;
  actions: Record<string, (text: string) => void>;
}) {
  const [text, setText] = useState("");
  function run(action?: (text: string) => void): void {
    if (text.trim()) action?.(text.trim());
    setText("");
  }
  return (
    <form
      className="stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        run(Object.values(actions)[0]);
      }}
    >
      <input
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={(it) => setText(it.target.value)}
      />
      {text && (
        <div className="buttons">
          {Object.entries(actions).map(([name, action], at) => (
            <Button
              key={name}
              kind={at === 0 ? "primary" : "secondary"}
              onClick={() => run(action)}
            >
              {name}
            </Button>
          ))}
        </div>
      )}
    </form>
  );
}
