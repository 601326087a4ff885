import { createSocket, type Socket, type SocketType } from 'node:dgram';
import { once } from 'node:events';

/** A socket that talks to one address alone. If it cannot connect, it is closed again. */
export async function connectUdp(type: SocketType, host: string, port: number): Promise<Socket> {
  const socket = createSocket(type);
  try {
    socket.connect(port, host);
    await once(socket, 'connect');
  } catch (error) {
    socket.close();
    throw error;
  }
  return socket;
}
