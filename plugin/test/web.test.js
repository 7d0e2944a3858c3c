import assert from 'node:assert/strict'
import { test } from 'node:test'
import { refusal } from '../lib/web.js'

test('a DSH that listens beyond loopback serves no machines unless told to', () => {
  assert.equal(refusal('127.0.0.1', undefined, {}), undefined)
  assert.match(refusal('0.0.0.0', undefined, {}), /allowTrustedHosts/)
  assert.equal(refusal('0.0.0.0', undefined, { allowTrustedHosts: true }), undefined)
})

test('where DSH has a login, only its owner may call', () => {
  assert.equal(refusal('127.0.0.1', { principal: { kind: 'owner' } }, {}), undefined)
  assert.match(refusal('127.0.0.1', { principal: { kind: 'guest' } }, { allowTrustedHosts: true }), /owner/)
  assert.match(refusal('127.0.0.1', {}, {}), /owner/)
})
