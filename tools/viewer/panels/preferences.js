// The switch for sound and the choice of language, where the packs have any.

/** @import { Panel } from "../main.js" */
import { prefer } from "../match/preferences.js";
import { button, select } from "./dom.js";

/** @param {string} code */
function languageName(code) {
  try {
    return new Intl.DisplayNames([code], { type: "language" }).of(code) ?? code;
  } catch {
    return code;
  }
}

/** @type {Panel} */
export function preferences({ session, catalogue, stage: { speaker } }) {
  const { files, translations } = catalogue.content.art;
  /** @type {[string, string][]} */
  const languages = Object.keys(translations).map((code) => [code, languageName(code)]);
  const toggle = () => {
    speaker.mute(!speaker.isMuted);
    session.changed();
  };
  const translate = (/** @type {string} */ language) => {
    prefer("language", language);
    catalogue.translate();
    session.changed();
  };
  return [
    files.some(({ size }) => !size) && button(speaker.isMuted ? "Unmute" : "Mute", toggle),
    languages.length > 0 &&
      select("Language", [["", "Untranslated"], ...languages], catalogue.language, translate),
  ];
}
