// The input: its text, attachments and completions, and sending them.

import { useEffect, useRef, useState, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import type { Place } from "../../shared/bridge.ts";
import type { Attachment } from "../../shared/server.ts";
import { Chip, Icon, IconButton } from "../controls/basics.tsx";
import { Listbox, useListbox } from "../controls/Listbox.tsx";
import { splitPath } from "../format.ts";
import { dropDictation } from "../state/dictation.ts";
import { call } from "../state/host.ts";
import { changeDraft, restoreDraft, useDraft } from "../state/saved.ts";
import { send, thisSession } from "../state/sessions.ts";
import { attempt, currentSession, show, useBusy, useStore } from "../state/store.ts";
import { Picture } from "../transcript/Tool.tsx";
import { ModelChoices } from "./Choices.tsx";
import { Microphone } from "./Microphone.tsx";
import { useCompletions } from "./useCompletions.ts";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"];

function attachImages(files: FileList | null): void {
  for (const file of Array.from(files ?? []).filter((it) => IMAGE_TYPES.includes(it.type))) {
    const reader = new FileReader();
    reader.onload = () => {
      const data = (reader.result as string).replace(/^.*?,/, "");
      changeDraft("images", (all) => [...all, { mediaType: file.type, data }]);
    };
    reader.readAsDataURL(file);
  }
}

function labelOf(place: Place): string {
  const { name } = splitPath(place.path);
  return place.type === "file"
    ? name
    : `${name}:${place.first}${place.last > place.first ? `-${place.last}` : ""}`;
}

export function Composer() {
  const [text, skills, images] = [useDraft("text"), useDraft("skills"), useDraft("images")];
  const chat = useStore((state) => state.settings?.chat);
  const hasVoice = useStore((state) => state.settings?.voice);
  const focusRequests = useStore((state) => state.focusRequests);
  const open = useStore((state) => state.place);
  const isBusy = useBusy();
  const [field, chooser] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  const [cursor, setCursor] = useState(0);
  const [removed, setRemoved] = useState<string>();
  const place = open && labelOf(open) !== removed ? open : null;

  useEffect(() => {
    if (document.hasFocus()) field.current?.focus();
  }, [field, focusRequests]);

  const choices = useCompletions(text.slice(0, cursor), (length, word) => {
    const at = cursor - length + word.length;
    flushSync(() =>
      changeDraft("text", (all) => all.slice(0, cursor - length) + word + all.slice(cursor)),
    );
    field.current?.setSelectionRange(at, at);
    setCursor(at);
  });
  const listbox = useListbox(choices);
  const isEmpty = !text.trim() && images.length === 0 && skills.length === 0;

  function submit(followUp: boolean): void {
    if (isEmpty) return;
    dropDictation();
    const attachments: Attachment[] = images.map(({ data }) => ({ type: "image", data }));
    const [draft, session] = [{ text, skills, images }, currentSession()];
    changeDraft("text", () => "");
    changeDraft("skills", () => []);
    changeDraft("images", () => []);
    const words = [...skills.map((name) => `/${name}`), text].join(" ").trim();
    const sending = send({
      text: words,
      attachments: place ? [place, ...attachments] : attachments,
      followUp,
    });
    sending.catch(() => restoreDraft(draft, session));
    attempt(sending);
    document.querySelector(".transcript")?.scrollTo({ top: 0 });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, shiftKey, altKey, nativeEvent } = event;
    if (listbox.onKeyDown(event) || nativeEvent.isComposing) return;
    if (key === "Escape") {
      setCursor(0);
    } else if (key === "Enter" && !shiftKey && (ctrlKey || metaKey || altKey || chat?.enterSends)) {
      event.preventDefault();
      event.stopPropagation();
      submit(altKey);
    }
  }

  const sendKey = chat?.enterSends ? "Enter" : "Ctrl+Enter";
  return (
    <div className="composer">
      {choices.length > 0 && (
        <div className="popup">
          <Listbox {...listbox.list} label="Completions" />
        </div>
      )}
      <div className="chips">
        {place && (
          <Chip
            icon={<Icon name={place.type} />}
            label={labelOf(place)}
            title={place.path}
            onRemove={() => setRemoved(labelOf(place))}
          />
        )}
        {skills.map((name) => (
          <Chip
            key={name}
            icon={<Icon name="sparkle" />}
            label={`/${name}`}
            onRemove={() => changeDraft("skills", (all) => all.filter((it) => it !== name))}
          />
        ))}
        {images.map((image, at) => (
          <Chip
            key={at}
            icon={<Picture image={image} />}
            label={`Image ${at + 1}`}
            onRemove={() => changeDraft("images", (all) => all.toSpliced(at, 1))}
          />
        ))}
      </div>
      <textarea
        {...listbox.field}
        ref={field}
        aria-label="Message"
        placeholder={isBusy ? "Steer, or queue with Alt+Enter" : "Ask, with @ files or / commands"}
        value={text}
        onChange={({ target }) => {
          changeDraft("text", () => target.value);
          setCursor(target.selectionStart);
          listbox.reset();
        }}
        onClick={({ currentTarget }) => setCursor(currentTarget.selectionStart)}
        onBlur={() => setCursor(0)}
        onKeyDown={onKeyDown}
        onPaste={({ clipboardData }) => attachImages(clipboardData.files)}
      />
      <div className="line bar">
        <IconButton
          icon="file-media"
          label="Attach images"
          onClick={() => chooser.current?.click()}
        />
        <ModelChoices />
        <span className="grow" />
        {chat?.showMessages && (
          <IconButton icon="inspect" label="Messages" onClick={() => show("messages")} />
        )}
        {hasVoice && <Microphone />}
        {isBusy && (
          <IconButton
            icon="stop-circle"
            label="Abort"
            onClick={() => attempt(call("tenon/session/abort", thisSession()))}
          />
        )}
        {(!isBusy || !isEmpty) && (
          <IconButton
            icon="send"
            label={`Send (${sendKey})`}
            disabled={isEmpty}
            onClick={() => submit(false)}
          />
        )}
      </div>
      <input
        ref={chooser}
        type="file"
        hidden
        multiple
        accept={IMAGE_TYPES.join()}
        onChange={({ target }) => {
          attachImages(target.files);
          target.value = "";
        }}
      />
    </div>
  );
}
