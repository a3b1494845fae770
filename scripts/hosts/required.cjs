const { timePlot } = require('frugal-bayes/report');

console.log(timePlot({ modelSeconds: 60, overheadSeconds: 20 }).includes('75.0%') ? 'ok' : 'the plot is wrong');
