// Icons and buttons that look like VS Code's own.

import { useEffect, useState, type ComponentProps, type ReactNode } from "react";
import { attempt } from "../state/store.ts";

export function Icon({ name, className = "" }: { name: string; className?: string }) {
  const spin = name === "loading" ? "codicon-modifier-spin" : "";
  return <span aria-hidden className={`codicon codicon-${name} ${spin} ${className}`} />;
}

type ButtonProps = ComponentProps<"button">;

export function Button({
  kind = "secondary",
  ...props
}: ButtonProps & { kind?: "primary" | "secondary" | "quiet" | "link" }) {
  return <button type="button" className={`button ${kind}`} {...props} />;
}

export function IconButton({
  icon,
  label,
  className = "",
  ...props
}: ButtonProps & { icon: string; label: string }) {
  return (
    <button
      type="button"
      className={`icon-button ${className}`}
      aria-label={label}
      title={label}
      {...props}
    >
      <Icon name={icon} />
    </button>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [isCopied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <IconButton
      icon={isCopied ? "check" : "copy"}
      label={isCopied ? "Copied" : label}
      onClick={() => attempt(copy())}
    />
  );
}

export function Chip(props: {
  icon: ReactNode;
  label: string;
  title?: string;
  onRemove: () => void;
}) {
  return (
    <span className="chip" title={props.title}>
      {props.icon}
      <span className="clip">{props.label}</span>
      <IconButton icon="close" label={`Remove ${props.label}`} onClick={props.onRemove} />
    </span>
  );
}

/** Its content is drawn only while it is open, which keeps a long transcript light. */
export function Disclosure(props: {
  summary: ReactNode;
  children: ReactNode;
  className?: string;
  startsOpen?: boolean;
  onToggle?: (isOpen: boolean) => void;
}) {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? props.startsOpen ?? false;
  return (
    <div className={`disclosure ${props.className ?? ""}`}>
      <button
        type="button"
        className="summary"
        aria-expanded={isOpen}
        onClick={() => {
          setChosen(!isOpen);
          props.onToggle?.(!isOpen);
        }}
      >
        {props.summary}
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} className="twistie" />
      </button>
      {isOpen && <div className="details">{props.children}</div>}
    </div>
  );
}

export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}
