// What an agent starts as an MCP server: joins its stdin and stdout to the Unix socket on which harness serves the tools.
import {connect} from 'node:net';

const socket = connect(process.argv[2]).on('close', () => process.exit());
process.stdin.pipe(socket).pipe(process.stdout);
