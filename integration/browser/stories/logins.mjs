// What a login asks, in the middle of an agent's turn.

import assert from 'node:assert/strict'
import { ask, button, dialog, field, finishTurn, focused, gone, goTo, isAt, openFlow, PASSWORD, shot, shows, story, tool, world } from '../rig.mjs'

// A key with a passphrase, and then one of Google Authenticator's single-use codes.
const CODES = ['11112222', '33334444', '55556666']
const identity = await world.identity()
await world.near(`ssh-keygen -qp -P '' -N 'open sesame' -f ${identity}`)
await world.far(`echo here >file; umask 077; printf '%s\\n' JBSWY3DPEHPK3PXPJBSWY3DPEH '" TOTP_AUTH' ${CODES.join(' ')} >~/.google_authenticator`)
await world.farRoot(`printf '%s\\n' 'auth required pam_google_authenticator.so [authtok_prompt=<b>Verification code</b>: ]' 'account required pam_permit.so' 'session required pam_permit.so' >/etc/pam.d/sshd`)
await world.sshd('UsePAM yes', 'KbdInteractiveAuthentication yes', 'AuthenticationMethods publickey,keyboard-interactive')
await world.cli('machine', 'add', 'vault', `dev@${await world.address()}`, '--identity', identity)

const readFile = ['read', { file_path: 'file' }]

async function enter(question, label, text) {
  await focused(field(question, label))
  await field(question, label).fill(text)
  await field(question, label).press('Enter')
}

await story(async ({ page, openPage }) => {
  const flow = await openFlow(page, 'Remote')
  const unlock = dialog(page, 'Unlock the key for vault')
  await unlock.waitFor()
  await page.keyboard.press('Escape')
  await shows(flow, 'the question was cancelled')
  await button(flow, 'Try again').click()
  await enter(unlock, 'Passphrase', 'open says me')
  await shows(unlock, 'That was not accepted')
  await shot(page, 'ask-passphrase')
  await enter(unlock, 'Passphrase', 'open sesame')
  // The server's prompt is text, not markup.
  const code = dialog(page, 'Verification for vault')
  await code.waitFor()
  await shot(page, 'ask-code')
  await enter(code, '<b>Verification code</b>', CODES[0])
  await isAt(flow, 'dev')
  await goTo(flow, '/srv/app')
  await isAt(flow, 'app')
  // The page lists the machine's skills in the background. A cut amid that would ask for a login at once.
  const skillsListed = page.waitForResponse(/skill\.list/)
  await button(flow, 'Open').click()
  await skillsListed
  const strip = page.getByRole('region', { name: 'Machine' })
  await shows(strip, 'Connected')

  // The link drops during a turn. Every tab asks, the first answer counts, and the tool goes on.
  await ask(page, 'Read the file.')
  await world.cut()
  await shows(strip, 'vault is offline')
  await page.locator('[data-dshremote="Offline · vault"]').waitFor()
  await shot(page, 'session-offline')
  await world.use(...readFile)
  const again = dialog(page, 'Log in to vault again?')
  await again.waitFor()
  await shot(page, 'ask-reconnect')
  const second = await openPage()
  await button(dialog(second, 'Log in to vault again?'), 'Reconnect').click()
  await gone(again)
  await second.close()
  await enter(code, '<b>Verification code</b>', CODES[1])
  assert.match(await world.nextTurn(), /1: here/)

  // The machine is reinstalled. Enter refuses its new key, and the agent is told.
  const known = await world.fingerprint()
  await world.replaceHostKey()
  await world.sshd('PasswordAuthentication yes', 'PubkeyAuthentication no')
  await world.cut()
  await shows(strip, 'vault is offline')
  await world.use(...readFile)
  await button(again, 'Reconnect').click()
  const changed = dialog(page, 'The host key of vault has changed')
  await shows(changed, known)
  await shows(changed, await world.fingerprint())
  await focused(button(changed, 'Don’t connect'))
  assert.ok(await button(changed, 'Trust the key').isDisabled())
  await shot(page, 'ask-host-key')
  await page.keyboard.press('Enter')
  assert.match(await world.nextTurn(), /host key of .* has changed/)
  assert.match(await tool(...readFile), /host key of .* has changed/, 'it is not asked again')

  await button(strip, 'Reconnect').click()
  await changed.getByRole('checkbox').check()
  await button(changed, 'Trust the key').click()
  const password = dialog(page, 'Password for vault')
  await password.waitFor()
  await shot(page, 'ask-password')
  await enter(password, 'Password', PASSWORD)
  await shows(strip, 'Connected')
  assert.match(await tool(...readFile), /1: here/)

  // With the last page closed over an open question, the call fails and says why.
  await world.cut()
  await shows(strip, 'vault is offline')
  await world.use(...readFile)
  await button(again, 'Reconnect').click()
  await password.waitFor()
  await page.close()
  assert.match(await world.nextTurn(), /no browser has DSH open/)

  // With a page again it is asked, and a remembered password is not asked for twice.
  const reopened = await openPage()
  await shows(reopened, 'The login needed you while no browser was open')
  const asked = dialog(reopened, 'Password for vault')
  // The question comes while a message is being typed, and the rest of that is no answer.
  await reopened.clock.setFixedTime(Date.now())
  await reopened.getByPlaceholder('Message the agent').pressSequentially('And th')
  await world.use(...readFile)
  await asked.waitFor()
  await reopened.keyboard.type('en\n')
  assert.equal(await field(asked, 'Password').inputValue(), '')
  await asked.getByRole('checkbox', { name: 'Remember' }).check()
  await field(asked, 'Password').click()
  await enter(asked, 'Password', PASSWORD)
  assert.match(await world.nextTurn(), /1: here/)
  await world.cut()
  await shows(reopened, 'vault is offline')
  assert.match(await tool(...readFile), /1: here/)
  await finishTurn(reopened, 'The file is still there.')
})
