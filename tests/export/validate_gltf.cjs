// Prints the report of Khronos's validator for one file, as JSON.
const validator = require("gltf-validator");
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[2]));
validator.validateBytes(bytes, { maxIssues: 0 }).then((report) => console.log(JSON.stringify(report.issues)));
