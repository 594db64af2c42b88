// One file as it was understood, with its first rows. She corrects it by pointing, and answers its questions.

import { Card, Choice, html, Notes, Problem, Scrolling, Select, submitting } from "./ui.js";

const ROLES = {
  text: "The writing",
  doc: "Document id",
  person: "Writer id",
  coder: "Coder",
  labels: "Labels",
  metadata: "Other facts",
};
const FOUND_ROLES = {
  flag: "A label, yes or no",
  excerpt: "A label’s excerpts",
  code: "Label’s name",
  definition: "Definition",
  phrases: "Phrases",
  parent: "Broader label",
};
const KINDS = { texts: "Writing", cases: "A case sheet", codebook: "A codebook" };
const ENCODINGS = [
  "utf-8",
  "utf-16",
  "windows-1252",
  "windows-1250",
  "windows-1251",
  "mac-roman",
  "shift-jis",
  "gb18030",
  "big5",
  "euc-kr",
];
const MOST_LABELS = 40;
const ASKED = {
  empty_labels: [
    "A document with no label",
    {
      unread: "Was not read",
      none: "Was read, and nothing applies",
      "until-last": "Was read, if before the last coded one",
    },
  ],
  blank_flags: ["A blank beside filled label cells", { no: "Means no", unknown: "Means not looked for" }],
  blank_ids: ["A blank document id", { above: "Continues the one above", none: "Is a document of its own" }],
  repeated_rows: ["Rows that repeat a text", { merge: "Are one passage", keep: "Stay apart" }],
  rows_are: ["Each row is", { sentences: "A sentence", passages: "A passage", documents: "A whole document" }],
};
// The roles that make each of those matter.
const NEEDS = {
  empty_labels: ["labels", "flag", "excerpt"],
  blank_flags: ["flag"],
  blank_ids: ["doc"],
  repeated_rows: ["labels"],
};
const sentence = (words) => words[0].toUpperCase() + words.slice(1);
const namesColumn = (option, value) => option.endsWith("_column") && value !== "none";
const someOf = (labels) => labels.slice(0, MOST_LABELS).join(" · ") + (labels.length > MOST_LABELS ? " …" : "");
const valueOf = (option, typed) => (typed === "" ? null : option === "header_row" ? Number(typed) : typed);

export function Question({ question: { cause, option, choices }, onAnswer }) {
  const listed = Object.entries(choices);
  return html`<fieldset class="question"><legend>${sentence(cause)}</legend>
    ${
      listed.length
        ? html`<div class="row">${listed.map(
            ([value, meaning]) => html`
      <button onClick=${() => onAnswer({ option, value: valueOf(option, value) })}>
        <bdi>${!meaning ? value : namesColumn(option, value) ? `${value}: ${meaning}` : sentence(meaning)}</bdi>
      </button>`,
          )}</div>`
        : option.includes("column")
          ? html`<p>Say what each column holds with the lists below, or add the file that is missing.</p>`
          : html`<form class="row"
            onSubmit=${submitting(({ answer }) => onAnswer({ option, value: valueOf(option, answer.value) }))}>
        <label>${sentence(option.replace("_", " "))} <input name="answer" required /></label><button>Use this</button>
      </form>`
    }
  </fieldset>`;
}

function Role({ column, layout, onAnswer }) {
  const role = layout.roles[column];
  const options = { ...(role in ROLES ? {} : { [role]: FOUND_ROLES[role] ?? sentence(role) }), ...ROLES };
  return html`<${Select} aria-label="What the column ${column} holds" class=${role === "metadata" ? "" : "chosen"}
    value=${role} basis=${layout}
    options=${Object.entries(options)}
      onChoose=${(chosen) => onAnswer({ column, role: chosen in ROLES ? chosen : "labels" })} />`;
}

function Rows({ input: { name, header, cells, layout }, onAnswer }) {
  const roles = layout?.roles ?? {};
  const role = (column) =>
    layout.kind === "codebook"
      ? html`<small>${FOUND_ROLES[roles[column]] ?? "Not used"}</small>`
      : html`<${Role} column=${column} layout=${layout} onAnswer=${onAnswer} />`;
  return html`<${Scrolling} name="First rows of ${name}"><table class="first-rows">
    <thead><tr>${header.map(
      (column) =>
        html`<th key=${column} scope="col">${Object.hasOwn(roles, column) && role(column)}<bdi>${column}</bdi></th>`,
    )}</tr></thead>
    <tbody>${cells.map(
      (row) =>
        html`<tr>${row.map((cell) => html`<td dir="auto" class=${cell?.length > 30 ? "long" : ""}>${cell}</td>`)}</tr>`,
    )}</tbody>
  </table><//>`;
}

function Settings({ input: { name, layout, own, is_folder, offsets }, onAnswer }) {
  const choice = (
    option,
    words,
    options,
  ) => html`<${Choice} key=${option} name=${words} value=${own[option]} basis=${own} options=${options}
    onChoose=${(value) => onAnswer({ option, value: valueOf(option, value) })} />`;
  const found = (words) => ["", words ? `As found: ${words}` : "As found"];
  const plain = (values) => values.map((value) => [String(value), String(value)]);
  const has = (role) => Object.values(layout.roles).includes(role);
  const isTable = Object.keys(layout?.roles ?? {}).length > 0;
  return html`<details><summary>${is_folder ? "Are letters garbled?" : "Not right? More about this file"}</summary><div class="row">
    ${isTable && choice("read_as", "It holds", [found(!own.read_as && KINDS[layout.kind].toLowerCase()), ...Object.entries(KINDS)])}
    ${layout?.sheets.length > 1 && choice("sheet", "Sheet", [found(!own.sheet && layout.sheet), ...plain(layout.sheets)])}
    ${
      isTable &&
      layout.header_row &&
      choice("header_row", "The headings are in row", [found(), ...plain([...Array(20).keys()].map((row) => row + 1))])
    }
    ${
      isTable &&
      layout.kind !== "codebook" &&
      Object.entries(ASKED)
        .filter(([option]) => option in own || (NEEDS[option]?.some(has) ?? true))
        .map(([option, [words, meanings]]) => choice(option, words, [found(), ...Object.entries(meanings)]))
    }
    ${
      isTable &&
      has("labels") &&
      choice("label_separator", "Between labels stands", [
        found(),
        ...plain([";", ",", "|", "/"]),
        ["none", "Nothing: one label a cell"],
      ])
    }
    ${/\.qdpx$/i.test(name) && choice("person_column", "Its cases", [found(), ["none", "Are not the writers"]])}
    ${offsets && choice("offsets", "Its highlights count", [found(), ...Object.entries(offsets)])}
    ${
      (is_folder || layout?.encoding) &&
      choice("encoding", "Encoding", [
        found(!own.encoding && layout?.encoding),
        ...plain([...new Set([...ENCODINGS, own.encoding ?? "utf-8"])]),
      ])
    }
  </div></details>`;
}

export function InputCard({ input, onAnswer, onRemove }) {
  const { name, layout, question, error } = input;
  const aside = html`<span class="row">
    ${
      Object.keys(input.own).length > 0 &&
      html`<button class="link" aria-label="Undo my corrections to ${name}"
        onClick=${() => onAnswer({})}>Undo my corrections</button>`
    }
    <button class="link" aria-label="Remove ${name}" onClick=${onRemove}>Remove</button>
  </span>`;
  return html`<${Card} title=${name} kind=${question || error ? "asking" : ""} aside=${aside}>
    ${input.understood && html`<p>${input.understood}</p>`}
    ${question && html`<${Question} question=${question} onAnswer=${onAnswer} />`}
    <${Problem}>${error}<//>
    ${input.header.length > 0 && html`<${Rows} input=${input} onAnswer=${onAnswer} />`}
    ${layout?.labels.length > 0 && html`<p class="quiet">Labels found: <bdi>${someOf(layout.labels)}</bdi></p>`}
    <${Notes} notes=${input.notes.map(sentence)} />
    ${
      (input.is_folder || input.offsets || Object.keys(layout?.roles ?? {}).length > 0) &&
      html`<${Settings} input=${input} onAnswer=${onAnswer} />`
    }
  <//>`;
}
