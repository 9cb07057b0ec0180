// A worker that holds the WebSocket. On the page's own thread, a browser reads only a little of a
// socket between two paints, and the frames of a large match would queue up for seconds.
//
// It is sent the address, and then texts to pass on. It sends back texts, and null once it is closed.

/** @type {WebSocket | undefined} */
let socket;

onmessage = ({ data }) => {
  if (socket) return socket.send(data);
  socket = new WebSocket(data);
  socket.onmessage = ({ data }) => postMessage(data);
  socket.onclose = () => postMessage(null);
};

export {};
