// An RP2350 that boots the UF2 file named on the command line. rp2350_backend.py drives it.
// Each input line is {durationMs, lowPins}: drive `lowPins` low, and run for `durationMs`.
// Each output line is {spiWords, consoleText}: the display's and the console's data in that time.
const path = require("path");
const readline = require("readline");
const { RP2350, USBCDC, GPIOPinState } = require("rp2350js");

const CS_PIN = 5;
const BUTTON_PINS = [8, 9];

const chip = new RP2350({ coreArch: "arm" });
chip.logger = { debug() {}, info() {}, warn() {}, error() {} };

// rp2350js 2.0.1 has five bugs that affect MicroPython. Each is patched below.

const getBits = (word, lowestBit, bitCount) => (word >>> lowestBit) & ((1 << bitCount) - 1);

// `patch` returns whether it executed the instruction, which is passed as two halfwords.
function patchDecoder(file, name, patch) {
  const module = require(path.join(require.resolve("rp2350js"), "../cortex-m33", file));
  const original = module[name];
  module[name] = (...args) => (patch(...args) ? 1 : original(...args));
}

// 1. ADR.W must be relative to the program counter, aligned down to a word.
patchDecoder("execute-thumb32", "executeThumb32", (core, address, first, second) => {
  if ((first & 0xfbff) !== 0xf20f || getBits(second, 15, 1)) return false;
  const offset =
    getBits(first, 10, 1) * 2048 + getBits(second, 12, 3) * 256 + getBits(second, 0, 8);
  core.regs.r[getBits(second, 8, 4)] = address + 4 - (address % 4) + offset;
  return true;
});

// 2. VRINTR is missing. It rounds a float to the nearest integer, with ties to even.
patchDecoder("execute-fpu", "fpuExecute", (core, first, second) => {
  if ((first & 0xffbf) !== 0xeeb6 || (second & 0x0fd0) !== 0x0a40) return false;
  const value = core.regs.s[2 * getBits(second, 0, 4) + getBits(second, 5, 1)];
  const rounded = Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
  core.regs.s[2 * getBits(second, 12, 4) + getBits(first, 6, 1)] = rounded;
  return true;
});

// 3. VLDR and VSTR move only half of a double register. The SDK cancels an alarm with them, so the
// alarm pool is exhausted, and from then on every sleep is a busy wait.
patchDecoder("execute-thumb32", "executeThumb32", (core, address, first, second) => {
  if ((first & 0xff20) !== 0xed00 || getBits(second, 8, 4) !== 11) return false;
  const register = getBits(first, 0, 4);
  const base = register === 15 ? address + 4 - (address % 4) : core.regs.r[register];
  const dataAddress = base + (getBits(first, 7, 1) ? 4 : -4) * getBits(second, 0, 8);
  const halves = new Uint32Array(core.regs.s.buffer, 8 * getBits(second, 12, 4), 2);
  for (const half of [0, 1]) {
    if (getBits(first, 4, 1)) halves[half] = chip.readUint32(dataAddress + 4 * half);
    else chip.writeUint32(dataAddress + 4 * half, halves[half]);
  }
  return true;
});

// 4. The GPIO coprocessor's instructions are misdecoded. These are the forms in the SDK's
// gpio_coproc.h, for the first 32 pins, implemented with the SIO's registers.
const SIO = { 0: 0xd0000010, 4: 0xd0000030, 8: 0xd0000004 }; // output, enable, input
const [PUT, XOR, SET, CLEAR] = [0x00, 0x18, 0x08, 0x10];

patchDecoder("coprocessor", "coprocessorExecute", (core, first, second) => {
  if (getBits(second, 8, 4) !== 0) return false;
  const { r } = core.regs;
  const isPaired = getBits(first, 8, 4) === 0xc; // MCRR and MRRC, as opposed to MCR and MRC
  const [a, b] = [getBits(second, 12, 4), getBits(first, 0, 4)];
  const register = SIO[getBits(second, 0, 4)]; // the other pins' registers are not implemented
  if (getBits(first, 4, 1)) {
    r[a] = register ? chip.readUint32(register) : 0;
    if (isPaired) r[b] = 0;
    return true;
  }
  const operation = isPaired ? getBits(second, 4, 4) : getBits(first, 5, 3);
  const aliasOffset = [PUT, XOR, SET, CLEAR][operation % 4];
  const write = (alias, mask) => register && chip.writeUint32(register + alias, mask);
  if (getBits(operation, 2, 2) === 1) {
    // The first register holds a pin number. The second, if present, is the condition or value.
    if (!isPaired || r[b] & 1) write(aliasOffset === PUT ? SET : aliasOffset, 1 << r[a]);
    else if (aliasOffset === PUT) write(CLEAR, 1 << r[a]);
  } else if (operation < 4 || r[b] === 0) {
    write(aliasOffset, r[a]); // a pin mask; if operation >= 8, r[b] selects the 32-pin bank
  }
  return true;
});

// 5. The pins' interrupt registers are mapped at the wrong offsets. Each has four bits for each
// of eight pins.
const bank = chip.findPeripheral(0x40028000);
const registers = new Map();
for (let word = 0; word < 6; word++) {
  const pins = chip.gpio.slice(8 * word, 8 * word + 8);
  const addRegister = (base, read, write) =>
    registers.set(base + 4 * word, { pins, read, write });
  addRegister(0x230, (pin) => pin.irqStatus, (pin, _, raw) => pin.updateIRQValue(raw));
  addRegister(0x248, (pin) => pin.irqEnableMask, (pin, value) => (pin.irqEnableMask = value));
  addRegister(0x278, (pin) => pin.irqStatus & pin.irqEnableMask, () => {});
}
chip.peripherals[0x40028] = new (class extends bank.constructor {
  readUint32(offset) {
    if (!registers.has(offset)) return super.readUint32(offset);
    const { pins, read } = registers.get(offset);
    return pins.reduceRight((word, pin) => word * 16 + read(pin), 0);
  }

  writeUint32(offset, value) {
    if (!registers.has(offset)) return super.writeUint32(offset, value);
    const { pins, write } = registers.get(offset);
    pins.forEach((pin, index) =>
      write(pin, getBits(value, 4 * index, 4), getBits(this.rawWriteValue, 4 * index, 4)),
    );
    chip.updateIOInterrupt();
  }
})(chip, bank.name);

chip.loadFirmware(process.argv[2]);

let spiBytes = [];
let response = { spiWords: [], consoleText: "" };
new USBCDC(chip.usbCtrl).onSerialData = (data) => (response.consoleText += Buffer.from(data));
chip.spi[0].onTransmit = (byte) => {
  spiBytes.push(byte);
  chip.spi[0].completeTransmit(0);
};
chip.gpio[CS_PIN].addListener((state) => {
  if (state === GPIOPinState.High && spiBytes.length) response.spiWords.push(spiBytes.splice(0));
});

const levels = new Map();
readline.createInterface(process.stdin).on("line", (line) => {
  const { durationMs, lowPins } = JSON.parse(line);
  for (const pin of BUTTON_PINS) {
    const level = !lowPins.includes(pin);
    if (level !== levels.get(pin)) chip.gpio[pin].setInputValue(level); // each call is an edge
    levels.set(pin, level);
  }
  const { clock } = chip;
  for (const endNs = clock.nanos + durationMs * 1e6; clock.nanos < endNs; chip.step()) {
    const isAsleep = chip.core[0].waiting && chip.core[1].waiting;
    if (isAsleep) clock.tick(Math.min(clock.nanosToNextAlarm || Infinity, endNs - clock.nanos));
  }
  console.log(JSON.stringify(response));
  response = { spiWords: [], consoleText: "" };
});
