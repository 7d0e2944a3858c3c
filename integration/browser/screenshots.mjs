// With SCREENSHOTS set to a folder, stories save each state there in both themes and both languages.

const folder = process.env.SCREENSHOTS

/** DSH's own switch is in its settings, which cannot be opened in every state. */
export async function exposeLocale(context) {
  if (!folder) return
  await context.route('**/plugins/dshremote/client.js*', async (route) => {
    const response = await route.fetch()
    await route.fulfill({ response, body: (await response.text()).replace('host = ctx;', 'host = ctx; globalThis.dshLocale = ctx.locale;') })
  })
}

export async function shot(page, name) {
  if (!folder) return
  for (const language of ['zh', 'en']) {
    await page.evaluate((id) => globalThis.dshLocale.setLocale(id), language)
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme })
      await page.waitForFunction((scheme) => document.documentElement.style.colorScheme === scheme, colorScheme)
      await page.screenshot({ path: `${folder}/${name}-${language}-${colorScheme}.png`, animations: 'disabled' })
    }
  }
}
