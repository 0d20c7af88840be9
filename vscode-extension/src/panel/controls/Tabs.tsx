// A row of tabs that the arrow keys move through.

import type { KeyboardEvent } from "react";

export function Tabs(props: {
  label: string;
  tabs: string[];
  selected: number;
  onSelect: (index: number) => void;
}) {
  const { tabs, selected, onSelect } = props;
  function onKeyDown({ key, currentTarget }: KeyboardEvent) {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    const next = (selected + (key === "ArrowLeft" ? tabs.length - 1 : 1)) % tabs.length;
    onSelect(next);
    currentTarget.querySelectorAll("button")[next]?.focus();
  }
  return (
    <div role="tablist" className="tabs" aria-label={props.label} onKeyDown={onKeyDown}>
      {tabs.map((tab, index) => (
        <button
          key={index}
          type="button"
          role="tab"
          aria-selected={index === selected}
          tabIndex={index === selected ? 0 : -1}
          onClick={() => onSelect(index)}
        >
          {tab}
        </button>
      ))}
    </div>
  );
}
