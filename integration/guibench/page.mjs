// Does in the page what page.go orders, and tells how long each click took to show its result.

import assert from 'node:assert/strict'
import { button, dialog, gone, goTo, isAt, openFlow, openSettings, shows, story, world } from '../browser/rig.mjs'

/**
 * Clicks, and returns the milliseconds until the frame in which an element that matches `selector` holds `text`.
 * The clock runs inside the page, since Playwright looks only now and then.
 */
async function timeClick(target, selector, text) {
  await target.click({ trial: true })
  await target.page().evaluate(() => new Promise(requestIdleCallback))
  return target.evaluate(
    (element, [wanted, holding]) =>
      new Promise((resolve, reject) => {
        const shown = () => [...document.querySelectorAll(wanted)].some(({ textContent }) => textContent.includes(holding))
        if (shown()) throw new Error(`${wanted} holds "${holding}" before the click`)
        const start = performance.now()
        new MutationObserver((_, observer) => {
          if (!shown()) return
          observer.disconnect()
          requestAnimationFrame(() => resolve(performance.now() - start))
        }).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true })
        setTimeout(() => reject(new Error(`${wanted} never held "${holding}"`)), 30_000)
        element.click()
      }),
    [selector, text],
  )
}

async function browseHome(page) {
  const flow = await openFlow(page, 'Remote')
  await isAt(flow, 'dev')
  return flow
}

let opened = 0

const works = {
  /** Each folder is named after the number of folders in it. */
  async enter(page, size) {
    const flow = await browseHome(page)
    const took = await timeClick(flow.getByRole('option', { name: size, exact: true }), `[aria-busy=false] [role=option][aria-setsize="${size}"]`, 'part1')
    await button(flow, 'Cancel').click()
    await gone(flow)
    return took
  },

  async open(page, parent) {
    const name = `part${++opened}`
    const flow = await browseHome(page)
    await goTo(flow, `~/${parent}/${name}`)
    await isAt(flow, name)
    const took = await timeClick(button(flow, 'Open'), 'section[aria-label=Machine]', `/home/dev/${parent}/${name}Connected`)
    await gone(flow)
    return took
  },

  async test(page) {
    const card = (await openSettings(page)).getByRole('article', { name: 'box' })
    const took = await timeClick(button(card, 'Test connection'), '[role=status] > p:not(.dr-step-running)', '')
    assert.match(await card.getByRole('region', { name: 'Connection test' }).innerText(), /home \/home\/dev/)
    await shows(card, /Ready for the agent|Connected, with notes/)
    await page.keyboard.press('Escape')
    await gone(dialog(page, 'Settings'))
    return took
  },
}

await story(async ({ page }) => {
  for (let order; (order = await world.nextOrder()); ) {
    const [name, ...args] = order
    await world.took(`${await works[name](page, ...args)}ms`)
  }
})
