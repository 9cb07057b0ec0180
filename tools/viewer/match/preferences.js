// What a person has chosen for every match. A browser that stores nothing keeps it for this page.

/** @type {Map<string, string>} */
const chosen = new Map();

/** @param {"language" | "sound"} key */
export function preference(key) {
  try {
    return chosen.get(key) ?? localStorage.getItem(`quarrel.${key}`);
  } catch {
    return null;
  }
}

/** @type {(key: "language" | "sound", value: string) => void} */
export function prefer(key, value) {
  chosen.set(key, value);
  try {
    localStorage.setItem(`quarrel.${key}`, value);
  } catch {
    // It is kept above.
  }
}

/**
 * @param {string[]} offered The languages that the packs translate into, in lower case.
 * @returns {string} The one to show, or nothing for the packs' own words.
 */
export function languageAmong(offered) {
  const wanted = preference("language");
  if (wanted === "" || (wanted && offered.includes(wanted))) return wanted;
  // The packs' own language is not known, so a person's second language might displace their first.
  const own = navigator.language.toLowerCase();
  const [base] = own.split("-");
  const isAkin = (/** @type {string} */ language) => language.split("-")[0] === base;
  return [own, base].find((it) => offered.includes(it)) ?? offered.find(isAkin) ?? "";
}
