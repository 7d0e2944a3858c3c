// What a story has at hand: the world that the Go test keeps, and Chromium.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { createInterface } from 'node:readline'
import { chromium } from 'playwright-core'
import { exposeLocale, shot } from './screenshots.mjs'

export { shot }

/** The password of the server's account, `dev`. */
export const PASSWORD = 'correct horse'
const PATIENCE_MS = 45_000

const replies = createInterface(process.stdin)[Symbol.asyncIterator]()

/** Each method is a verb of `world.do` in world_test.go. Use one at a time. */
export const world = new Proxy({}, {
  get: (_, verb) => async (...args) => {
    console.log(JSON.stringify([verb, ...args.map((arg) => (typeof arg === 'string' ? arg : JSON.stringify(arg)))]))
    const { result, error } = JSON.parse((await replies.next()).value)
    if (error) throw new Error(`${verb}: ${error}`)
    return result
  },
})

/** Starts DSH, with `env` added to its environment, and tells a story in a browser. */
export async function story(tell, env = []) {
  const url = await world.start(...env)
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  })
  const context = await browser.newContext({ locale: 'en-US', viewport: { width: 1180, height: 800 }, permissions: ['clipboard-read', 'clipboard-write'] })
  context.setDefaultTimeout(PATIENCE_MS)
  await exposeLocale(context)
  const uncaught = []
  const logged = []
  context.on('weberror', (error) => uncaught.push(error.error().stack))
  context.on('console', (message) => message.type() === 'error' && logged.push(message.text()))
  const openPage = async () => {
    const page = await context.newPage()
    await page.goto(url)
    return page
  }
  try {
    const page = await openPage()
    await button(page, 'Continue').click() // DSH's welcome.
    await page.getByRole('dialog').waitFor({ state: 'detached' })
    await tell({ page, openPage, url })
    assert.deepEqual(uncaught, [])
  } catch (error) {
    console.error(error.stack, uncaught, logged)
    for (const page of context.pages()) console.error(await page.locator('body').ariaSnapshot())
    process.exitCode = 1
  }
  await browser.close()
  process.exit()
}

export const button = (within, name) => within.getByRole('button', { name, exact: true })
export const dialog = (page, name) => page.getByRole('dialog', { name, exact: true })
export const field = (within, name) => within.getByLabel(name, { exact: true })
export const shows = (within, text) => within.getByText(text).first().waitFor()
export const gone = (locator) => locator.waitFor({ state: 'detached' })
export const focused = (locator) => locator.and(locator.page().locator(':focus')).waitFor()

export async function paste(input, text) {
  await input.evaluate((_, copied) => navigator.clipboard.writeText(copied), text)
  await input.press('ControlOrMeta+v')
}

export async function openSettings(page) {
  await button(page, 'Settings').click()
  await button(page, 'Remote machines').click()
  return dialog(page, 'Settings')
}

/** Opens the directory flow from the sidebar. */
export async function openFlow(page, tab) {
  await button(page, 'Add workspace').click()
  const flow = dialog(page, 'Select Workspace Directory')
  await flow.getByRole('tab', { name: tab }).click()
  return flow
}

export const isAt = (flow, folder) => flow.locator('[aria-busy=false] [aria-current=location]').getByText(folder, { exact: true }).waitFor()

export async function goTo(flow, path) {
  const filter = field(flow, 'Filter, or type a path')
  await filter.fill(path)
  await filter.press('Enter')
}

/** Sends a message, and waits until the model has it. */
export async function ask(page, message) {
  const composer = page.getByPlaceholder(/Describe what you want|Message the agent/)
  await composer.fill(message)
  await composer.press('Enter')
  await world.nextTurn()
}

/** Has the model use a tool, and returns the result that it is shown. */
export async function tool(name, args) {
  await world.use(name, args)
  return world.nextTurn()
}

export async function finishTurn(page, answer) {
  await world.say(answer)
  await shows(page, answer)
}
