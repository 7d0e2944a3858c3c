import assert from 'node:assert/strict'
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fixedParts, translator } from '../client/phrases.ts'
import { servicePhrases, systemPhrases } from '../client/zh-phrases.ts'

const inChinese = translator({ ...servicePhrases, ...systemPhrases })

test('a phrase within a phrase is translated, and a name or a server’s words are not', () => {
  assert.equal(inChinese('dev, with key /keys/password, then password'), 'dev，通过密钥 /keys/password，然后密码')
  assert.equal(inChinese('the server says: not found $& {text}'), '服务器消息：not found $& {text}')
  assert.equal(inChinese('cannot list "/a": permission denied'), '无法列出 "/a"：没有权限')
  assert.equal(inChinese('something new, with no translation'), 'something new, with no translation')
})

test('the service still says each phrase that the page translates', () => {
  const root = join(import.meta.dirname, '../..')
  const files = globSync('{internal,machines,provider,sshpool}/**/*.go', { cwd: root }).filter((file) => !file.endsWith('_test.go'))
  const source = files.map((file) => readFileSync(join(root, file), 'utf8')).join('\n')
  // The service joins some phrases at their punctuation, and puts these words into others.
  const pieces = Object.keys(servicePhrases).flatMap(fixedParts).flatMap((part) => part.split(/[,:;()]|^cannot |^no answer/))
  assert.deepEqual(pieces.filter((piece) => !source.includes(piece.trim())), [], 'reword them in plugin/client/zh-phrases.ts too')
})
