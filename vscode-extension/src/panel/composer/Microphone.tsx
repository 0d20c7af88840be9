// The microphone button: click to start and stop, or hold to talk.
import { useRef } from "react";
import { IconButton } from "../controls/basics.tsx";
import { startDictation, stopDictation } from "../state/dictation.ts";
import { useStore } from "../state/store.ts";

/** A press that lasts longer than this is a hold. */
const HOLD_MS = 500;

export function Microphone() {
  const isListening = useStore((state) => state.isListening);
  const pressed = useRef<number>(undefined);
  const toggle = isListening ? stopDictation : startDictation;
  return (
    <IconButton
      icon={isListening ? "mic-filled" : "mic"}
      label={isListening ? "Stop dictating" : "Dictate"}
      className={isListening ? "listening" : ""}
      onPointerDown={(event) => {
        if (event.button !== 0) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        pressed.current = isListening ? undefined : event.timeStamp;
        toggle();
      }}
      onPointerUp={({ timeStamp }) => {
        if (timeStamp - (pressed.current ?? timeStamp) > HOLD_MS) stopDictation();
        pressed.current = undefined;
      }}
      onClick={({ detail }) => {
        const isFromKeyboard = detail === 0;
        if (isFromKeyboard) toggle();
      }}
    />
  );
}
