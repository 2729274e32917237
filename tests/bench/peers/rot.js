// node rot.js ACTORS: nanoseconds of CPU for a go of rot-js's Speed scheduler, once it is warm.
import { createRequire } from "node:module";

const { RNG, Scheduler } = createRequire(import.meta.url)("rot-js");
const scheduler = new Scheduler.Speed();

RNG.setSeed(1);
for (let i = 0; i < Number(process.argv[2]); i++) {
  const speed = RNG.getUniformInt(1, 1000);
  scheduler.add({ getSpeed: () => speed }, true);
}

function measure() {
  const before = process.cpuUsage();
  const end = performance.now() + 400;
  let goes = 0;
  for (; goes % 32 || performance.now() < end; goes++) scheduler.next();
  const { user, system } = process.cpuUsage(before);
  return ((user + system) * 1000) / goes;
}

measure();
console.log(measure());
