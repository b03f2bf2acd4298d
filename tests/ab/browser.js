// Goes before the page's own script. check() uses the page as a person would, and leaves what it saw for --dump-dom.
const faults = [];
addEventListener('error', event => faults.push(event.message));
addEventListener('unhandledrejection', event => faults.push(String(event.reason)));
addEventListener('securitypolicyviolation', event => faults.push(`fetches ${event.blockedURI}`));

const one = selector => document.querySelector(selector);
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(node => node.textContent);
const sortBy = title => all('#pipelines th button').find(button => button.textContent === title).click();

function filterBy(text) {
  one('input').value = text;
  one('input').dispatchEvent(new Event('input'));
}

async function until(condition) {
  while (!condition()) await new Promise(resolve => setTimeout(resolve, 10));
}

function check(steps) {
  addEventListener('load', async () => {
    const seen = await steps().catch(error => faults.push(String(error)));
    document.documentElement.textContent = `SEEN${JSON.stringify({seen, faults}).replace(
        /[^ -%'-;=?-~]/g, letter => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`)}`;
  });
}
