const waitMilliseconds = 8000;

/**
 * Whether the browser enforces the Connection-Allowlist. If it does, a peer connection fails at once.
 * This one has no server and may use only relays, so it sends nothing either way.
 */
export async function isSealed(): Promise<boolean> {
  let peer: RTCPeerConnection | undefined;
  try {
    peer = new RTCPeerConnection({ iceTransportPolicy: "relay" });
    peer.createDataChannel("");
    await peer.setLocalDescription();
    for (const end = performance.now() + waitMilliseconds; performance.now() < end; ) {
      if (peer.iceConnectionState === "failed") return true;
      if (peer.iceGatheringState === "complete") return false;
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    return false;
  } catch {
    return false;
  } finally {
    peer?.close();
  }
}
