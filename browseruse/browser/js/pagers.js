// Whether a page is one of several. Exported tests include this script, so it needs none of the others.

const PAGE_PARAMETER = /^(p|pg|page|paged|page_?(no|num|number))$/i;
const PAGER = "[class*=pager i], [class*=paginat i], [class*=paging i], [aria-label*=paginat i]";
const PAGER_WORDS = {
  next: /^((go to )?next( page)?|weiter|suivante?|siguiente|下一页|次へ)? ?[›>→»]?$/i,
  previous: /^[‹<←«]? ?((go to )?prev(ious)?( page)?|zurück|précédente?|anterior|上一页|前へ)?$/i,
};
const LOAD_MORE = /^(load more|mehr laden|加载更多)( results| items)?$/i;
const LEVELS_TO_LIST = 4;
const MAX_PAGER_NOTE_LENGTH = 120;

function leadsToNextPage(link) {
  if (!link.matches("a[href]")) return false;
  const [, listPath, page = 1] = location.pathname.match(/^(.*?)(?:\/page\/(\d+))?\/?$/);
  if (link.origin === location.origin && link.pathname.replace(/\/$/, "") === `${listPath}/page/${Number(page) + 1}`) return true;
  if (link.pathname !== location.pathname) return false;
  const here = new URLSearchParams(location.search);
  return [...new URLSearchParams(link.search)].some(([name, value]) => PAGE_PARAMETER.test(name) && Number(value) === Number(here.get(name) ?? 1) + 1);
}

// Whether an element stands by a list. The Next of a wizard or of a single record does not, nor a count in a sidebar.
function isBesideList(element) {
  if (element.closest("aside, [class*=wizard i]")) return false;
  if (element.closest("[class*=paginat i]") || leadsToNextPage(element)) return true;
  let around = element;
  for (let level = 0; level < LEVELS_TO_LIST && around.parentElement; level++) around = around.parentElement;
  const items = [...around.querySelectorAll("tbody > tr, [role=row], li, article, [class*=card i]")];
  return items.filter((item) => !item.closest(`nav, aside, header, footer, ${PAGER}`)).length > 1;
}

// Return the control that leads to the "next" or the "previous" page of a list, or null.
function pagerControl(direction) {
  const isUsable = (control) => control.checkVisibility() && !control.closest(":disabled, [aria-disabled=true], [class$=disabled], .disabled");
  const leadsThere = (control) => {
    const name = control.ariaLabel || control.innerText.trim() || control.title;
    const isInPager = !!name && PAGER_WORDS[direction].test(name) && !!control.closest(PAGER);
    return isInPager || (direction === "next" && (leadsToNextPage(control) || LOAD_MORE.test(name)));
  };
  return [...document.querySelectorAll("a[href], button")].find((each) => isUsable(each) && leadsThere(each) && isBesideList(each)) ?? null;
}

// Return the short texts with two numbers that stand by a list, as "11–20 of 57" does.
function pagerNotes() {
  const isNote = (each) => each.textContent.length <= MAX_PAGER_NOTE_LENGTH && /\d\D+\d/.test(each.textContent);
  const notes = [...document.body.querySelectorAll("*")].filter((each) => !each.closest("tbody, [role=row]") && isNote(each));
  return notes.filter((each) => each.checkVisibility() && isBesideList(each)).map((each) => each.innerText ?? "");
}
