// What is under a seated person's pointer: the ground, the cost of the way there, and the odds.

/** @import { Odds } from "../input/previews.js" */
/** @import { Page, Panel } from "../main.js" */
/** @import { OrderRequest } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */

import { h } from "./dom.js";
import { icon } from "./pieces.js";
import { findingText } from "./play/refusals.js";
import { blows, figure, percent, plainly, words } from "./words.js";

/** @type {Panel} */
export function outlook(page) {
  const { session, orders, previews } = page;
  const { answer } = orders.book;
  const objection = answer?.refused && h("span.objection", {}, findingText(page, answer));
  if (!orders.unit || !orders.cursor.position) return objection || null;
  const { odds } = previews;
  // Of those that an area or another place might touch, only the ones that it does are listed.
  const isAboutOne = !orders.armed && odds.every(({ from }) => !from);
  const listed = odds.filter(({ forecast }) => isAboutOne || forecast?.chance);
  const rows = listed.map((one) => oddsRow(page, one, !isAboutOne));
  const heading = isAboutOne && rows.length > 0 && h("b", {}, `Against ${odds[0].victim}`);
  const place = session.frame?.view.turn || previews.reach ? ground(page) : null;
  return objection || place || rows.length > 0 ? [objection, heading, rows, place] : null;
}

/** @type {(catalogue: Page["catalogue"], order: OrderRequest) => string} The ability, and any arguments. */
export const orderName = (catalogue, { use, args }) => {
  const values = Object.values(args ?? {}).filter((value) => value != null);
  return [catalogue.name("ability", use), ...values.map(words)].join(" ");
};

/** @type {(page: Pick<Page, "catalogue">, odds: Odds, namesVictim: boolean) => Child} */
export function oddsRow({ catalogue }, { order, victim, forecast }, namesVictim) {
  const more = Object.entries(forecast?.more ?? {}).flatMap(([key, value]) => {
    if (!value || value === true) return value ? words(key) : [];
    const isChance = /(^|_)chance$/.test(key) && typeof value === "number" && value <= 1;
    return `${words(key)} ${isChance ? percent(value) : plainly(value)}`;
  });
  return h(
    "span.odds",
    {},
    icon(catalogue, "ability", order.use),
    h("span", {}, orderName(catalogue, order), namesVictim && ` on ${victim}`),
    forecast
      ? [h("b", {}, percent(forecast.chance)), h("span", {}, blows(forecast))]
      : h("span.faint", {}, "out of reach, or not known"),
    more.length > 0 && h("span.more.faint", {}, more.join(" · ")),
  );
}

/** @type {Panel} */
function ground({ session, catalogue, orders, previews }) {
  const hover = orders.cursor.position;
  const name = hover && session.terrainAt(hover);
  if (!name) return null;
  const { height, description } = catalogue.get("terrain", name);
  const cost = previews.reach?.get(String(hover))?.cost;
  const isUnseen = session.frame?.fog?.[hover[1]]?.[hover[0]] === "0";
  const facts = [
    height && `height ${height}`,
    cost && `${figure(cost)} to get there`,
    isUnseen && "out of sight",
  ];
  return [
    h(
      "span.ground",
      {},
      h("b", {}, catalogue.name("terrain", name)),
      facts.map((fact) => (fact ? ` · ${fact}` : null)),
    ),
    description && h("span.faint", {}, description),
  ];
}
