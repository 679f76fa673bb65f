// The explorer inside a notebook.

const PATIENCE = 60000;

export default {
  render({ model, el }) {
    const waiting = new Map();
    const ask = (question) => new Promise((resolve, reject) => {
      const id = Math.random(); // Other views of the model hear the answer too.
      waiting.set(id, ({ content, error }) => (error ? reject(new Error(error)) : resolve(content)));
      setTimeout(() => reject(new Error("The kernel does not answer. It may be busy.")), PATIENCE);
      model.send({ id, ...question });
    });
    const explorer = new Explorer(el, { height: model.get("height"), ask });
    // The model may serve several views, and each adds the parts that it fetches.
    const show = () => explorer.show({ ...model.get("data"), parts: { ...model.get("data").parts } });
    model.on("msg:custom", (reply) => {
      waiting.get(reply.id)?.(reply);
      waiting.delete(reply.id);
    });
    // ipywidgets gives its own views this class on a restart, but not anywidget's, nor on a shutdown.
    const gone = () => el.closest("[class*=lpe-live-]")?.classList.add("jupyter-widgets-disconnected");
    model.on("comm_live_update", gone);
    model.widget_manager?.kernel?.disposed?.connect(gone);
    model.on("change:data", show);
    show();
    return () => explorer.canvas.observer.disconnect();
  },
};
