// Trades the code from the owner's phone for a television's key.

import { request } from "../common/api.js";

const form = document.querySelector("form");

form.addEventListener("submit", (event) => {
  event.preventDefault();
  request("POST", "/api/tv/pair", { code: form.code.value }).then(
    () => location.replace("/tv"),
    (error) => {
      form.querySelector("[role=alert]").textContent = error.message;
      form.code.select();
    },
  );
});
