// A tool's call: while it runs, and with its result.

import type { Image, RunningTool, ToolResult, ToolStatus } from "../../shared/server.ts";
import { Disclosure, Icon } from "../controls/basics.tsx";
import { Counts, Diff } from "./Diff.tsx";
import { Problems, VerdictChip } from "./Verdict.tsx";

const ICONS: Record<ToolStatus, string> = {
  ok: "check",
  error: "error",
  rejected: "circle-slash",
  interrupted: "debug-stop",
};

export function Picture({ image }: { image: Pick<Image, "mediaType" | "data"> }) {
  return (
    <img
      className="picture"
      alt="Attachment"
      src={`data:${image.mediaType};base64,${image.data}`}
    />
  );
}

export function Output({ text }: { text: string }) {
  return (
    <div className="output" tabIndex={0}>
      <pre>{text}</pre>
    </div>
  );
}

export function Running({ tool, isWaiting }: { tool: RunningTool; isWaiting: boolean }) {
  const summary = (
    <>
      <Icon name={isWaiting ? "watch" : "loading"} />
      <span className="clip">{tool.title}</span>
    </>
  );
  return (
    <Disclosure className="tool running" summary={summary} startsOpen={tool.output !== ""}>
      <Output text={tool.output || "No output yet."} />
    </Disclosure>
  );
}

export function Tool({
  result,
  findArguments,
}: {
  result: ToolResult;
  findArguments: () => string | undefined;
}) {
  const { title, status, diffs, verdict } = result;
  const summary = (
    <>
      <Icon name={ICONS[status]} className={status === "error" ? "error" : ""} />
      <span className="clip" title={title}>
        {title}
      </span>
      {status !== "ok" && <span className="unseen">{status}</span>}
      {diffs.length > 0 && <Counts diffs={diffs} />}
      {verdict && <VerdictChip verdict={verdict} />}
    </>
  );
  return (
    <Disclosure className="tool" summary={summary}>
      <Details result={result} findArguments={findArguments} />
    </Disclosure>
  );
}

function Details({ result, findArguments }: Parameters<typeof Tool>[0]) {
  const { status, diffs, verdict, images, trace } = result;
  const given = trace ?? (diffs.length === 0 ? findArguments() : undefined);
  const output = result.output.replace(verdict?.text ?? "", "").trimEnd();
  return (
    <>
      {given && <Output text={given} />}
      {diffs.map((diff) => (
        <Diff key={diff.path} diff={diff} />
      ))}
      {(diffs.length === 0 || trace !== undefined || status !== "ok") && output && (
        <Output text={output} />
      )}
      {images.map((image, at) => (
        <Picture key={at} image={image} />
      ))}
      {verdict && <Problems verdict={verdict} />}
    </>
  );
}
