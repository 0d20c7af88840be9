// A list of choices that is steered from a text field, for completions and pickers.

import { Fragment, useId, useState, type KeyboardEvent } from "react";
import { Icon } from "./basics.tsx";

export interface Choice {
  key: string;
  label: string;
  icon?: string;
  /** Dim text after the label. */
  hint?: string;
  /** A second line. */
  detail?: string;
  tag?: string;
  group?: string;
  disabled?: boolean;
  isWarning?: boolean;
  /** Picking it leaves a picker's list open. */
  keepsOpen?: boolean;
  pick: () => void;
}

export function useListbox(choices: Choice[], initial?: string) {
  const id = useId();
  const [activeKey, setActiveKey] = useState(initial);
  const active = Math.max(
    choices.findIndex((it) => it.key === activeKey),
    0,
  );

  /** Says whether the list took the key. */
  function onKeyDown(event: KeyboardEvent): boolean {
    const { key, ctrlKey, metaKey, shiftKey, altKey, nativeEvent } = event;
    if (choices.length === 0 || ctrlKey || metaKey || shiftKey || altKey) return false;
    if (nativeEvent.isComposing) return false;
    if (key === "ArrowDown" || key === "ArrowUp") {
      setActiveKey(choices.at((active + (key === "ArrowUp" ? -1 : 1)) % choices.length)?.key);
    } else if (key === "Enter" || key === "Tab") {
      choices[active]?.pick();
    } else {
      return false;
    }
    event.preventDefault();
    return true;
  }

  const isOpen = choices.length > 0;
  const field = {
    "aria-autocomplete": "list",
    "aria-controls": isOpen ? id : undefined,
    "aria-activedescendant": isOpen ? `${id}-${active}` : undefined,
  } as const;
  return { onKeyDown, field, list: { id, choices, active }, reset: () => setActiveKey(undefined) };
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

export function Listbox(props: { id: string; label: string; choices: Choice[]; active: number }) {
  const { id, choices, active } = props;
  return (
    // The field keeps the focus when a choice is clicked.
    <div
      role="listbox"
      id={id}
      aria-label={props.label}
      tabIndex={-1}
      onMouseDown={(it) => it.preventDefault()}
    >
      {choices.map((choice, index) => (
        <Fragment key={choice.key}>
          {choice.group !== choices[index - 1]?.group && (
            <div role="presentation" className="group">
              {choice.group}
            </div>
          )}
          <div
            role="option"
            id={`${id}-${index}`}
            aria-selected={index === active}
            aria-disabled={choice.disabled}
            className={choice.isWarning ? "flagged" : undefined}
            aria-description={choice.group}
            ref={index === active ? reveal : undefined}
            onClick={choice.pick}
          >
            <div className="line">
              {choice.icon && <Icon name={choice.icon} />}
              <span className="clip label">{choice.label}</span>
              <span className="clip dim grow">{choice.hint}</span>
              {choice.tag && <span className="tag">{choice.tag}</span>}
            </div>
            {choice.detail && <div className="dim detail">{choice.detail}</div>}
          </div>
        </Fragment>
      ))}
    </div>
  );
}
