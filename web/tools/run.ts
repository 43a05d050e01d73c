import { serve } from './server.js';

const port = Number(process.argv[2]);
try {
  const { url } = await serve({ port });
  console.log(`The demo is at ${url}/ (Ctrl+C stops it)`);
} catch (error) {
  if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
  // Saves belong to the origin, so moving to another port unasked would look like losing them.
  console.error(`Port ${port} is in use. Choose another: make run PORT=${port + 1}`);
  process.exitCode = 1;
}
