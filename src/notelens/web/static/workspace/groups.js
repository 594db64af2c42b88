// Choosing groups by pointing. The choice is kept as `--by` takes it: "sex", "age:30,60" or "sex*site".

import { Choice, html, Ticks } from "./ui.js";

const FEW_VALUES = 8; // a number with no more values than this needs no bands
const PERIODS = ["decade", "year", "quarter", "month"];

export function Groups({ columns, by, onChange }) {
  const isColumn = (text) => columns.some(({ name }) => name === text);
  const isCrossed = by.length === 1 && !isColumn(by[0]) && by[0].includes("*");
  const rules = new Map(
    (isCrossed ? by[0].split("*") : by).map((each) => (isColumn(each) ? [each, ""] : each.split(/:(?=[^:]*$)/))),
  );
  function change(next, cross = isCrossed) {
    const parts = [...next].filter(([name]) => isColumn(name)).map(([name, rule]) => (rule ? `${name}:${rule}` : name));
    onChange(cross && parts.length > 1 ? [parts.join("*")] : parts);
  }
  function firstRule(column) {
    const { kind, values, middle } = columns.find(({ name }) => name === column);
    return kind === "date" ? "year" : kind === "number" && values > FEW_VALUES ? middle.replace(",", ".") : "";
  }
  const setRule = (name, rule) => change(new Map(rules).set(name, rule));
  const bands = ({ name, kind }) =>
    kind === "date"
      ? html`<${Choice} name="${name}, by" value=${rules.get(name)} options=${PERIODS.map((each) => [each, each])}
        onChoose=${(rule) => setRule(name, rule)} />`
      : html`<label><span>Bands of <bdi>${name}</bdi> begin at</span>
        <input key=${name} defaultValue=${rules.get(name).replaceAll(",", ", ")} size="12" placeholder="30, 50, 70"
          onChange=${({ target }) => setRule(name, target.value.match(/-?\d+(\.\d+)?/g)?.join() ?? "")} /></label>`;
  return html`
    <${Ticks} name="Compare by" chosen=${[...rules.keys()]} options=${columns.map(({ name }) => [name, name])}
      onChoose=${(names) => change(new Map(names.filter(isColumn).map((name) => [name, rules.get(name) ?? firstRule(name)])))} />
    ${columns.filter(({ name, kind }) => rules.has(name) && kind !== "groups").map(bands)}
    ${
      rules.size > 1 &&
      html`<label class="check"><input type="checkbox" checked=${isCrossed}
        onChange=${() => change(rules, !isCrossed)} /> Cross them</label>`
    }`;
}
