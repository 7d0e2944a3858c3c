// The Local tab with DSH's in-app browser, whose folders go to a distribution. A script stands in
// for wslpath, and gives two local folders the names of a share and of a drive.

import { button, field, gone, goTo, isAt, openFlow, shows, story, world } from '../rig.mjs'

await world.near(String.raw`mkdir -p bin share/project drive/work; cat >bin/wslpath <<'END'
#!/bin/sh
printf '%s\n' "$2" | sed 's|^/home/other/share|//wsl.localhost/Debian/home/dev|; s|^/home/other/drive|C:|; s|/|\\|g'
END
chmod +x bin/wslpath`)
await world.installWSL()
await world.addDistros('Ubuntu', 'Debian')
await world.far('mkdir ~/project /mnt/c/work')

async function open(flow, folder, distro) {
  await goTo(flow, `/home/other/${folder}`)
  await isAt(flow, folder.split('/').at(-1))
  await field(flow, 'Run commands in').selectOption(distro)
  await button(flow, 'Open').click()
}

await story(async ({ page }) => {
  const strip = page.getByRole('region', { name: 'Machine' })

  // A folder in one distribution does not run in another, nor silently in its own.
  let flow = await openFlow(page, 'Local')
  await open(flow, 'share/project', 'Ubuntu')
  await shows(flow, 'Only a folder on a Windows drive')
  await open(flow, 'share/project', 'Debian')
  await gone(flow)
  await shows(strip, '/home/dev/project')
  await shows(strip, 'Debian')

  flow = await openFlow(page, 'Local')
  await open(flow, 'drive/work', 'Ubuntu')
  await shows(strip, '/mnt/c/work')
  await shows(strip, 'Ubuntu')

  // With no choice made, a share's own name is enough. Only Windows could list one, so the answer is renamed.
  await page.route(/listDirectory/, async (route) => {
    const response = await route.fetch()
    const body = (await response.text()).replaceAll('"/home/other/share"', JSON.stringify('\\\\wsl$\\Debian\\home\\dev'))
    await route.fulfill({ response, body })
  })
  flow = await openFlow(page, 'Local')
  await open(flow, 'share', '')
  await gone(flow)
  await shows(strip, 'Debian')
  await strip.getByText('/home/dev', { exact: true }).waitFor()
}, ['PATH=/home/other/bin:/usr/bin:/bin'])
