import { total } from '../src/cart.mjs'

function check(name, got, want) {
  console.log(got === want ? `ok    ${name}` : `FAIL  ${name}: got ${got}, want ${want}`)
  if (got !== want) process.exitCode = 1
}

check('an empty cart is free', total([]), 0)
check('three of an item cost three times as much', total([{ price: 250, quantity: 3 }]), 750)
