loadCrawl()
  .then((crawl) => {
    showOverview(crawl, new Browser(crawl));
    byId("status").textContent = crawl.status;
    document.querySelector("main").hidden = false;
  })
  .catch((error) => {
    byId("status").textContent = `This report cannot be shown: ${error.message}`;
  });
