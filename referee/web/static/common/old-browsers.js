// Runs before the modules, in syntax that any browser reads. It fills in what the televisions of 2022 (Chromium 85)
// lack, and says so on anything older.

(function () {
  var refusal = document.currentScript.getAttribute("data-refusal");

  // replaceAll came with Chromium 85.
  if (!String.prototype.replaceAll || !window.HTMLDialogElement) {
    window.addEventListener("load", function () {
      var notice = document.createElement("h1");
      notice.className = "card notice";
      notice.textContent = refusal;
      document.querySelector("main").style.display = "none";
      document.body.appendChild(notice);
    });
  }

  function provide(owner, name, value) {
    if (!owner[name]) Object.defineProperty(owner, name, { value: value, writable: true, configurable: true });
  }

  provide(Array.prototype, "at", function (index) {
    return this[index < 0 ? this.length + index : index];
  });
  provide(Array.prototype, "findLast", function (test) {
    return this.filter(test).pop();
  });
  provide(Object, "hasOwn", function (object, key) {
    return Object.prototype.hasOwnProperty.call(object, key);
  });
  provide(Element.prototype, "replaceChildren", function () {
    this.textContent = "";
    this.append.apply(this, arguments);
  });
})();
