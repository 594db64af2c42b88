// Copying the files that were dropped or chosen to the server on this computer, a few megabytes at a time.

import { post } from "./ui.js";

const PARCEL_BYTES = 8 * 2 ** 20; // well under the server's limit for one request
const PARCEL_FILES = 250;
const isHidden = (name) => name.split("/").some((part) => /^(\.|~\$|__MACOSX$|thumbs\.db$|desktop\.ini$)/i.test(part));

export const chosenFiles = (input) =>
  [...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));

// Call it during the drop event, after which the browser takes the items away.
export async function droppedFiles({ items }) {
  async function within(entry) {
    if (entry.isFile)
      return [{ name: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
    const [reader, found] = [entry.createReader(), []];
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
      found.push(await Promise.all(some.map(within)));
    }
    return found.flat(2);
  }
  const each = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? within(entry) : [{ name: file.name, file }];
    });
  return (await Promise.all(each)).flat();
}

function* parcels(files) {
  let [parcel, room] = [[], PARCEL_BYTES];
  for (const { name, file } of files) {
    let offset = 0;
    do {
      const content = !offset && file.size <= room ? file : file.slice(offset, offset + room);
      parcel.push({ name, offset, size: content.size, content });
      offset += content.size;
      room -= content.size;
      if (!room || parcel.length === PARCEL_FILES) {
        yield parcel;
        [parcel, room] = [[], PARCEL_BYTES];
      }
    } while (offset < file.size);
  }
  if (parcel.length) yield parcel;
}

// Resolves to the files that were left out. `watch` is told how many are copied, and `signal` cancels.
export async function upload(given, suffixes, watch, signal) {
  const isReadable = ({ name }) => suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));
  const shown = given.filter(({ name }) => !isHidden(name));
  const files = shown.filter(isReadable);
  const { drop } = await post("begin-drop", {
    files: files.length,
    size: files.reduce((sum, { file }) => sum + file.size, 0),
  });
  let done = 0;
  for (const parcel of parcels(files)) {
    watch({ done, total: files.length });
    // One line of JSON that lists the pieces, and then their bytes.
    const pieces = parcel.map(({ content, ...piece }) => piece);
    const body = new Blob([JSON.stringify({ drop, pieces }), "\n", ...parcel.map(({ content }) => content)]);
    const response = await fetch("../api/upload", { method: "POST", body, signal }).catch(() => null);
    if (signal.aborted) return [];
    if (!response) throw new Error("The files could not be copied. Close them in other programs, and add them again.");
    if (!response.ok)
      throw new Error((await response.json().catch(() => ({}))).error ?? "The files could not be copied.");
    done += pieces.filter(({ offset }) => !offset).length;
  }
  await post("end-drop", { drop });
  return shown.filter((each) => !isReadable(each)).map(({ name }) => name);
}
