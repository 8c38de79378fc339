// Talking to the program. Addresses are relative, so each carries the token of the page's own.
export class Refusal extends Error {}
export class Offline extends Refusal {}

async function send(method, path, body) {
  const response = await fetch(path, { method, body }).catch(() => {
    throw new Offline("The viewer cannot be reached. Trying again…");
  });
  if (response.status === 403) throw new Offline("This address has expired. Open the one that photic view printed.");
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response;
}

const post = (name, request = {}) => send("POST", name, JSON.stringify(request));
export const call = async (name, request) => (await post(name, request)).json();
export const callForFile = async (name, request) => (await post(name, request)).blob();
export const upload = (drop, name, file) => send("PUT", `${drop}/${encodeURIComponent(name)}`, file);

// Waits for what has happened after this serial. `picture` is a JPEG, or null if the last one still holds.
export async function newsAfter(after) {
  const bytes = new Uint8Array(await (await post("news", { after })).arrayBuffer());
  const end = bytes.indexOf(10);
  const picture = end + 1 < bytes.length ? new Blob([bytes.subarray(end + 1)], { type: "image/jpeg" }) : null;
  return { ...JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), picture };
}
