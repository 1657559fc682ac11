loadCrawl()
  .then(async (crawl) => {
    const browser = new Browser(crawl, showOverview(crawl));
    document.querySelector("main").hidden = false;
    await browser.show("load");
  })
  .catch((error) => {
    byId("status").textContent = `This report cannot be shown: ${error.message}`;
  });
