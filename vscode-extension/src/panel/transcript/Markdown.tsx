// Draws a model's Markdown. Raw HTML stays text, and images stay links.

import highlighter from "highlight.js/lib/common";
import MarkdownIt from "markdown-it";
import { memo, useMemo, type MouseEvent } from "react";
import { CopyButton } from "../controls/basics.tsx";
import { openFile } from "../state/sessions.ts";

/** Colouring more than this would hold up typing. */
const MAX_HIGHLIGHTED = 20_000;
/** `src/cart.ts`, with a line and a column or without. */
const PLACE = /^((?:[\w.@-]+\/)+[\w.@-]+\.\w+|[\w.-]+\.\w+(?=:\d))(?::(\d+)(?:[:-](\d+))?)?$/;

const markdown = new MarkdownIt({ html: false, linkify: true }).disable("image");
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// A style attribute would break the content security policy.
markdown.renderer.rules.th_open = () => "<th>";
markdown.renderer.rules.td_open = () => "<td>";
markdown.renderer.rules.code_inline = (tokens, at) => {
  const text = tokens[at]?.content ?? "";
  const code = `<code>${markdown.utils.escapeHtml(text)}</code>`;
  return PLACE.test(text) ? `<a href="${text}">${code}</a>` : code;
};
markdown.set({ highlight: coloured });

function coloured(code: string, language: string): string {
  return code.length <= MAX_HIGHLIGHTED && highlighter.getLanguage(language)
    ? highlighter.highlight(code, { language }).value
    : markdown.utils.escapeHtml(code);
}

export const Code = memo(function Code({ text, language }: { text: string; language: string }) {
  return (
    <div className="code">
      <pre tabIndex={0} dangerouslySetInnerHTML={{ __html: coloured(text, language) }} />
      <CopyButton text={text} label="Copy the code" />
    </div>
  );
});

/** VS Code opens web links itself, after its own question. Any other link is a file or nothing. */
function onClick(event: MouseEvent): void {
  const target = (event.target as Element).closest("a")?.getAttribute("href");
  if (typeof target !== "string" || /^https?:/i.test(target)) return;
  event.preventDefault();
  event.stopPropagation();
  const [, path, line] = PLACE.exec(target.replace("#L", ":")) ?? [];
  if (path) openFile({ path, line: line ? Number(line) : undefined });
}

const Prose = memo(function Prose({ html }: { html: string }) {
  return <div dangerouslySetInnerHTML={{ __html: html }} />;
});

/** Each top-level block is an element of its own, so that streaming redraws only the last. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const blocks = useMemo(() => {
    const tokens = markdown.parse(text, {});
    const ends = tokens.flatMap((token, at) =>
      token.level === 0 && token.nesting <= 0 ? [at + 1] : [],
    );
    return ends.map((end, at) => {
      const block = tokens.slice(ends[at - 1] ?? 0, end);
      return block[0]?.type === "fence" ? (
        <Code key={at} text={block[0].content} language={block[0].info.split(" ")[0] ?? ""} />
      ) : (
        <Prose key={at} html={markdown.renderer.render(block, markdown.options, {})} />
      );
    });
  }, [text]);
  return (
    <div className="markdown" onClick={onClick}>
      {blocks}
    </div>
  );
});
