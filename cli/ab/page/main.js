
document.title = `Whittle: ${report.headline}`;
fill(document.querySelector('main'), {}, [
  verdictSection(),
  report.same === false ? [picturesSection(), chartSection()] : [chartSection(), picturesSection()],
  pipelinesSection(), stallsSection(), timesSection()]);
