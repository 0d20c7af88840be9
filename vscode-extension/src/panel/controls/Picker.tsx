// A button in the input bar that opens a list of values, with a field to filter them.

import { useRef, useState } from "react";
import { Icon } from "./basics.tsx";
import { Listbox, useListbox, type Choice } from "./Listbox.tsx";

interface Props {
  label: string;
  icon?: string;
  /** What the button says. */
  text: string;
  /** The key of the choice that is in force. */
  current: string | undefined;
  choices: Choice[];
  className?: string;
}

export function Picker(props: Props) {
  const [isOpen, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  return (
    <div
      className={`picker ${props.className ?? ""}`}
      onBlur={({ currentTarget, relatedTarget }) => {
        if (!currentTarget.contains(relatedTarget)) setOpen(false);
      }}
    >
      <button
        ref={button}
        type="button"
        className="button quiet"
        aria-haspopup="listbox"
        aria-expanded={isOpen}
        aria-label={`${props.label}: ${props.text}`}
        title={`${props.label}: ${props.text}`}
        onClick={() => setOpen(!isOpen)}
      >
        {props.icon && <Icon name={props.icon} />}
        <span className="clip">{props.text}</span>
        <Icon name="chevron-down" className="small" />
      </button>
      {isOpen && (
        <Menu
          {...props}
          close={() => {
            setOpen(false);
            button.current?.focus();
          }}
        />
      )}
    </div>
  );
}

function Menu({ label, current, choices, close }: Props & { close: () => void }) {
  const [filter, setFilter] = useState("");
  const wanted = filter.toLowerCase().split(" ");
  const matches = ({ label, group = "", key }: Choice) =>
    wanted.every((word) => `${group} ${label} ${key}`.toLowerCase().includes(word));
  const shown = choices.filter(matches).map((choice) => ({
    ...choice,
    icon: choice.icon ?? (choice.key === current ? "check" : "blank"),
    pick: () => {
      if (choice.disabled) return;
      if (!choice.keepsOpen) close();
      choice.pick();
    },
  }));
  const { field, list, onKeyDown } = useListbox(shown, current);
  return (
    <div className="popup">
      <input
        {...field}
        role="combobox"
        aria-expanded
        aria-label={label}
        placeholder={label}
        autoFocus
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Escape") close();
          else onKeyDown(event);
        }}
      />
      <Listbox {...list} label={label} />
      {shown.length === 0 && <p className="dim">Nothing matches.</p>}
    </div>
  );
}
