// Whether a page is one of several. Exported tests include this script, so it needs none of the others.

const PAGE_PARAMETER = /^(p|pg|page|paged|page_?(no|num|number))$/i;
const PAGER = "[class*=pager i], [class*=paginat i], [class*=paging i], [aria-label*=paginat i]";
const NEXT_IN_PAGER = /^(next|go to next|weiter|suivante?|siguiente|下一页|次へ)|^[›>→»]$/i;
const LOAD_MORE = /^(load more|mehr laden|加载更多)/i;

function leadsToNextPage(link) {
  if (!link.matches("a[href]")) return false;
  const [, listPath, page = 1] = location.pathname.match(/^(.*?)(?:\/page\/(\d+))?\/?$/);
  if (link.origin === location.origin && link.pathname.replace(/\/$/, "") === `${listPath}/page/${Number(page) + 1}`) return true;
  if (link.pathname !== location.pathname) return false;
  const here = new URLSearchParams(location.search);
  return [...new URLSearchParams(link.search)].some(([name, value]) => PAGE_PARAMETER.test(name) && Number(value) === Number(here.get(name) ?? 1) + 1);
}

// Return the control that leads to a further page, or null.
function furtherPageControl() {
  const isUsable = (control) => control.checkVisibility() && !control.closest(":disabled, [aria-disabled=true], [class$=disabled], .disabled, aside");
  const leadsOn = (control) => {
    const name = control.ariaLabel || control.innerText.trim() || control.title;
    const isNext = control.matches("[rel~=next]") || NEXT_IN_PAGER.test(name);
    return leadsToNextPage(control) || LOAD_MORE.test(name) || (isNext && !!control.closest(PAGER));
  };
  return [...document.querySelectorAll("a[href], button")].filter(isUsable).find(leadsOn) ?? null;
}
