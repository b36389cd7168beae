// ConvNetJS on the job that trainers.py gives the other peers. It reads workloads as JSON and prints epochs per second.
const convnetjs = require("convnetjs");
const { jobs, rate, repeats } = JSON.parse(require("fs").readFileSync(0, "utf8"));

function measure(job) {
  const net = new convnetjs.Net();
  net.makeLayers([
    { type: "input", out_sx: 1, out_sy: 1, out_depth: job.shape[0] },
    ...job.shape.slice(1, -1).map((size) => ({ type: "fc", num_neurons: size, activation: job.activation })),
    { type: "regression", num_neurons: job.shape.at(-1) },
  ]);
  const options = { method: "sgd", learning_rate: rate, momentum: 0, l2_decay: 0, batch_size: job.batch };
  const trainer = new convnetjs.Trainer(net, options);
  const rows = job.x.map((x, row) => [new convnetjs.Vol(x), job.t[row]]);

  function timed(epochs) {
    const began = process.cpuUsage();
    for (let epoch = 0; epoch < epochs; epoch++) {
      for (let row = rows.length - 1; row > 0; row--) {
        const other = Math.floor(Math.random() * (row + 1));
        [rows[row], rows[other]] = [rows[other], rows[row]];
      }
      for (const [x, t] of rows) trainer.train(x, t);
    }
    const used = process.cpuUsage(began);
    return (used.user + used.system) / 1e6;
  }

  let epochs = 1;
  let best = timed(epochs);
  while (best < job.seconds) {
    epochs = Math.floor(epochs * Math.min(30, (1.3 * job.seconds) / Math.max(best, 1e-6))) + 1;
    best = timed(epochs);
  }
  // The first run also paid for the JIT compiler, so it does not count as one of the repeats.
  for (let repeat = 0; repeat < repeats; repeat++) best = Math.min(best, timed(epochs));
  return epochs / best;
}

console.log(JSON.stringify(jobs.map(measure)));
